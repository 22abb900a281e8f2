package main

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// A listing collects facts, each a name followed by something true of it.
type listing struct {
	// names holds what outsiders call each type, wherever it is declared.
	names map[*types.TypeName]string
	facts []string
}

// describe returns the sorted facts of some packages. A type that has several
// public names goes by the one in released.
func describe(packages []*types.Package, released []string) []string {
	l := listing{names: map[*types.TypeName]string{}}
	var objects []types.Object
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				objects = append(objects, object)
			}
		}
	}
	for _, object := range objects {
		named, isNamed := types.Unalias(object.Type()).(*types.Named)
		if _, isType := object.(*types.TypeName); isType && isNamed {
			if name := qualified(object); l.names[named.Obj()] == "" || slices.Contains(released, name+" type") {
				l.names[named.Obj()] = name
			}
		}
	}
	for _, object := range objects {
		l.addObject(object)
	}
	slices.Sort(l.facts)
	return l.facts
}

// qualified returns a name such as games/script.Load or net/http.Handler.
func qualified(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	return strings.TrimPrefix(object.Pkg().Path(), "github.com/parlor/parlor/") + "." + object.Name()
}

func (l *listing) add(name string, words ...string) {
	l.facts = append(l.facts, name+" "+strings.Join(words, " "))
}

func (l *listing) addObject(object types.Object) {
	name := qualified(object)
	switch object := object.(type) {
	case *types.Const:
		l.add(name, "const", l.spell(object.Type()), "=", object.Val().ExactString())
	case *types.Var:
		l.add(name, "var", l.spell(object.Type()))
	case *types.Func:
		l.add(name, l.spell(object.Type()))
	case *types.TypeName:
		l.addType(name, types.Unalias(object.Type()))
	}
}

func (l *listing) addType(name string, t types.Type) {
	named, ok := t.(*types.Named)
	if !ok || l.names[named.Obj()] != name {
		l.add(name, "alias of", l.spell(t))
		return
	}
	l.add(name, "type")
	if named.TypeParams().Len() > 0 {
		l.add(name, "takes", l.constraints(named.TypeParams()))
	}
	switch under := t.Underlying().(type) {
	case *types.Struct:
		l.add(name, "is struct")
		if types.Comparable(t) {
			l.add(name, "is comparable")
		}
		l.addFields(name, t, under, map[*types.Struct]bool{})
	case *types.Interface:
		// One fact names every method, so that a new one breaks it.
		var methods []string
		for method := range under.Methods() {
			methods = append(methods, method.Name())
		}
		l.add(name, "is interface of", strings.Join(methods, ", "))
	default:
		l.add(name, "is", l.spell(under))
	}
	l.addMethods(name, "method of the value", t)
	l.addMethods(name, "method of a pointer", types.NewPointer(t))
}

// addFields adds the fields of s that can be selected from outer, which is s or embeds it.
func (l *listing) addFields(name string, outer types.Type, s *types.Struct, seen map[*types.Struct]bool) {
	if seen[s] {
		return
	}
	seen[s] = true
	for i := range s.NumFields() {
		field := s.Field(i)
		if found, path, _ := types.LookupFieldOrMethod(outer, true, nil, field.Name()); found == field && field.Exported() {
			name := name + "." + field.Name()
			l.add(name, "field", l.spell(field.Type()))
			if len(path) == 1 {
				l.add(name, "can be set in a literal")
			}
			if tag, ok := reflect.StructTag(s.Tag(i)).Lookup("json"); ok {
				l.add(name, "in JSON is", tag)
			}
		}
		inner := field.Type().Underlying()
		if pointer, ok := inner.(*types.Pointer); ok {
			inner = pointer.Elem().Underlying()
		}
		if embedded, ok := inner.(*types.Struct); ok && field.Embedded() {
			l.addFields(name, outer, embedded, seen)
		}
	}
}

func (l *listing) addMethods(name, kind string, receiver types.Type) {
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			l.add(name+"."+method.Obj().Name(), kind, l.spell(method.Type()))
		}
	}
}

// spell writes a type with public names, and without the names of parameters.
func (l *listing) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		name, ok := l.names[t.Obj()]
		if !ok {
			name = qualified(t.Obj())
		}
		if args := t.TypeArgs(); args.Len() > 0 {
			name += "[" + l.spellEach(args.Len(), args.At) + "]"
		}
		return name
	case *types.TypeParam:
		return fmt.Sprintf("T%d", t.Index())
	case *types.Basic:
		return types.Typ[t.Kind()].Name() // byte is uint8
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), l.spell(t.Elem()))
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Chan:
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + l.spell(t.Elem())
	case *types.Tuple:
		return l.spellEach(t.Len(), func(i int) types.Type { return t.At(i).Type() })
	case *types.Signature:
		params := l.spell(t.Params())
		if t.Variadic() {
			params += "..."
		}
		return fmt.Sprintf("func%s(%s) (%s)", l.constraints(t.TypeParams()), params, l.spell(t.Results()))
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
	}
	return types.Unalias(t).String()
}

func (l *listing) spellEach(n int, at func(int) types.Type) string {
	words := make([]string, n)
	for i := range words {
		words[i] = l.spell(at(i))
	}
	return strings.Join(words, ", ")
}

func (l *listing) constraints(params *types.TypeParamList) string {
	if params.Len() == 0 {
		return ""
	}
	return "[" + l.spellEach(params.Len(), func(i int) types.Type { return params.At(i).Constraint() }) + "]"
}
