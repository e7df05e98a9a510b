package engine

import (
	"context"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func errNoSecret(name string) *types.Error {
	return types.Errorf(types.UndefinedObject, "secret %q does not exist", name)
}

func otherSecrets(o *catalog.Objects, name string) []catalog.Secret {
	return catalog.Except(o.Secrets, func(secret catalog.Secret) bool { return secret.Name == name })
}

func (s *session) createSecret(ctx context.Context, node *ast.CreateSecret, at moment) error {
	if _, exists := s.catalog().Secret(node.Name); exists && node.IfNotExists {
		s.notice(types.DuplicateObject, "secret %q already exists, skipping", node.Name)
		return nil
	}
	return s.change(ctx, editObjects(func(_ *catalog.Catalog, o *catalog.Objects) error {
		if _, exists := o.Secret(node.Name); exists && !node.OrReplace {
			return types.Errorf(types.DuplicateObject, "secret %q already exists", node.Name)
		}
		o.Secrets = append(otherSecrets(o, node.Name), catalog.Secret{Name: node.Name, Value: node.Value})
		return nil
	}), at)
}

func (s *session) dropSecrets(ctx context.Context, node *ast.DropSecret, at moment) error {
	for _, name := range node.Names {
		if _, exists := s.catalog().Secret(name.Name); !exists && node.IfExists {
			s.noteAbsent("secret", name.Name)
		} else if err := s.change(ctx, dropSecret(name.Name), at); err != nil {
			return err
		}
	}
	return nil
}

func dropSecret(name string) schemaChange {
	return editObjects(func(c *catalog.Catalog, o *catalog.Objects) error {
		if _, exists := o.Secret(name); !exists {
			return errNoSecret(name)
		}
		o.Secrets = otherSecrets(o, name)
		return checkSecretUnused(c, name)
	})
}
