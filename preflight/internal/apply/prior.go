package apply

import "github.com/tffit/tffit/plan"

// A Prior is an attribute of the object that exists, as the state has it. A state
// holds no unknown, so a zero value here means that the attribute is not set.
type Prior struct{ value plan.Value }

// Prior returns an attribute of the existing object. A new object has none.
func (i *Instance) Prior(name string) Prior { return Prior{i.Before.Get(name)} }

// ID returns the id of the existing object, or "" for a new one.
func (i *Instance) ID() string { return i.Prior("id").Text() }

// Get returns an attribute of a block, or an element of a map.
func (p Prior) Get(name string) Prior { return Prior{p.value.Get(name)} }

// First returns the first of Items.
func (p Prior) First() Prior { return Prior{p.value.First()} }

// Text returns a string, number or bool as text.
func (p Prior) Text() string {
	text, _ := p.value.AsText()
	return text
}

// Int returns a whole number.
func (p Prior) Int() int64 {
	number, _ := p.value.Int()
	return number
}

// True reports whether the attribute is true.
func (p Prior) True() bool { return p.Text() == "true" }

// Items returns the elements of a list or set, or the blocks of one type.
func (p Prior) Items() []Prior {
	values, _ := p.value.AsList()
	items := make([]Prior, len(values))
	for i, value := range values {
		items[i] = Prior{value}
	}
	return items
}

// Keys returns the sorted names in an object or map.
func (p Prior) Keys() []string {
	keys, _ := p.value.AsKeys()
	return keys
}
