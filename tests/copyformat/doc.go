// Package copyformat holds the formats of COPY to a real PostgreSQL.
package copyformat
