package plan

// These read a value that a test knows to be known. The product has no such accessors,
// since they would turn an unknown into a zero.

func (v Value) Text() string   { return v.text() }
func (v Value) Items() []Value { return v.items() }
func (v Value) Keys() []string { return v.keys() }
func (v Value) True() bool     { return v.text() == "true" }
