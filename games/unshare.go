package games

import (
	"fmt"
	"reflect"
	"time"
)

// An unsharer turns a shallow copy into a deep one, in place. It is nil for a
// type that holds no references, so plain data costs nothing.
type unsharer func(v reflect.Value)

func newUnsharer(t reflect.Type) (unsharer, error) { return unsharers{}.of(t) }

// unsharers holds the types being compiled, so that a type may contain itself.
type unsharers map[reflect.Type]*unsharer

func (open unsharers) of(t reflect.Type) (u unsharer, err error) {
	if later := open[t]; later != nil {
		return func(v reflect.Value) { (*later)(v) }, nil
	}
	open[t] = &u
	defer delete(open, t)

	switch t.Kind() {
	case reflect.Struct:
		return open.ofStruct(t)
	case reflect.Array, reflect.Slice, reflect.Pointer, reflect.Map:
		elem, err := open.of(t.Elem())
		return unshareContainer(t, elem), err
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Complex64, reflect.Complex128:
		return nil, fmt.Errorf("a value of type %s would not survive being stored", t)
	default:
		return nil, nil
	}
}

func (open unsharers) ofStruct(t reflect.Type) (unsharer, error) {
	if t == reflect.TypeFor[time.Time]() {
		return nil, nil // immutable, and stores itself
	}
	type part struct {
		index   int
		unshare unsharer
	}
	var parts []part
	for i := range t.NumField() {
		f := t.Field(i)
		if embedded := f.Anonymous && f.Type.Kind() == reflect.Struct; !f.IsExported() && !embedded {
			return nil, fmt.Errorf("field %s of %s must be exported, to be copied and stored", f.Name, t)
		}
		u, err := open.of(f.Type)
		if err != nil {
			return nil, err
		}
		if u != nil {
			parts = append(parts, part{i, u})
		}
	}
	if parts == nil {
		return nil, nil
	}
	return func(v reflect.Value) {
		for _, p := range parts {
			p.unshare(v.Field(p.index))
		}
	}, nil
}

func unshareContainer(t reflect.Type, elem unsharer) unsharer {
	each := func(v reflect.Value) {
		for i := 0; elem != nil && i < v.Len(); i++ {
			elem(v.Index(i))
		}
	}
	switch t.Kind() {
	case reflect.Slice:
		return func(v reflect.Value) {
			if v.IsNil() {
				return
			}
			// Growing a full slice copies it in one allocation, where MakeSlice
			// takes two, and leaves room for the append that usually follows.
			if v.SetCap(v.Len()); v.Len() > 0 {
				v.Grow(1)
				each(v)
			}
		}
	case reflect.Pointer:
		return func(v reflect.Value) {
			if !v.IsNil() {
				v.Set(copyOf(v.Elem(), elem).Addr())
			}
		}
	case reflect.Map:
		return func(v reflect.Value) {
			if v.IsNil() {
				return
			}
			fresh := reflect.MakeMapWithSize(t, v.Len())
			for key, value := range v.Seq2() {
				fresh.SetMapIndex(key, copyOf(value, elem))
			}
			v.Set(fresh)
		}
	default:
		if elem == nil {
			return nil
		}
		return each
	}
}

func copyOf(v reflect.Value, unshare unsharer) reflect.Value {
	fresh := reflect.New(v.Type()).Elem()
	fresh.Set(v)
	if unshare != nil {
		unshare(fresh)
	}
	return fresh
}
