// Package catalog_test holds pg_catalog and information_schema to a real PostgreSQL that has like relations.
package catalog_test
