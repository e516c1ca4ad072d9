// Prints each call of a function from another module, as go/types binds its name.
// Reads a JSON list of files from standard input. No dependency is needed, since only package names are resolved.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path"
	"regexp"
	"strings"
)

var version = regexp.MustCompile(`[/.]v([2-9]|\d\d)$`)

// emptyPackages gives every import a package with no members, named after its folder.
type emptyPackages struct{}

func (emptyPackages) Import(importPath string) (*types.Package, error) {
	name := strings.TrimPrefix(path.Base(version.ReplaceAllString(importPath, "")), "go-")
	imported := types.NewPackage(importPath, name)
	imported.MarkComplete()
	return imported, nil
}

func main() {
	var paths []string
	if err := json.NewDecoder(os.Stdin).Decode(&paths); err != nil {
		log.Fatal(err)
	}
	manifest, err := os.ReadFile("go.mod")
	if err != nil {
		log.Fatal(err)
	}
	own := string(regexp.MustCompile(`(?m)^module (\S+)`).FindSubmatch(manifest)[1])
	for _, file := range paths {
		report(file, own)
	}
}

func report(file, own string) {
	positions := token.NewFileSet()
	tree, err := parser.ParseFile(positions, file, nil, 0)
	if err != nil {
		log.Fatal(err)
	}
	config := types.Config{Importer: emptyPackages{}, Error: func(error) {}}
	// Every use of an imported member is an error here, and the names are bound all the same.
	checked, _ := config.Check("", positions, []*ast.File{tree}, nil)
	ast.Inspect(tree, func(node ast.Node) bool {
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			return true
		}
		head, names := chain(call.Fun)
		if head == nil || len(names) == 0 {
			return true
		}
		// The checker skips some code that has errors, so the scopes are asked directly.
		_, object := checked.Scope().Innermost(head.Pos()).LookupParent(head.Name, head.Pos())
		if name, isPackage := object.(*types.PkgName); isPackage && !strings.HasPrefix(name.Imported().Path(), own) {
			module, member := name.Imported().Path(), strings.Join(names, ".")
			statement := fmt.Sprintf("import %s %q", head.Name, module)
			line := positions.Position(call.Pos()).Line
			record, _ := json.Marshal([]any{file, line, module, module + "." + member, head.Name + "." + member, statement})
			fmt.Println(string(record))
		}
		return true
	})
}

// chain splits `a.b.c`, with or without type arguments, into its first name and the rest.
func chain(expression ast.Expr) (*ast.Ident, []string) {
	switch node := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return node, nil
	case *ast.SelectorExpr:
		if _, isElement := node.X.(*ast.IndexExpr); !isElement {
			head, names := chain(node.X)
			return head, append(names, node.Sel.Name)
		}
	case *ast.IndexExpr:
		return chain(node.X)
	case *ast.IndexListExpr:
		return chain(node.X)
	}
	return nil, nil
}
