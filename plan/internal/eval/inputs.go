package eval

import (
	"io/fs"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// A Variable converts to a plan.Variable.
type Variable struct{ Name, Value, File string }

// Values holds what was given for root variables.
type Values map[string]cty.Value

// parse reads a value from the command line or the environment.
func (v *variable) parse(text, origin string) cty.Value {
	if exprOf(v.body, "type") == nil || v.kind.IsPrimitiveType() {
		return cty.StringVal(text)
	}
	return constant(parseExpression(text, hcl.Range{Filename: origin, Start: hcl.InitialPos}))
}

// ReadValues gathers the root variables from the environment, the files that are
// read unasked, and the command line, in that order.
func (c *Config) ReadValues(given []Variable) (values Values, err error) {
	defer c.catch(&err)
	values = Values{}
	for _, v := range sortedValues(c.root.variables) {
		if text, set := os.LookupEnv("TF_VAR_" + v.label); set {
			values[v.label] = v.parse(text, "TF_VAR_"+v.label)
		}
	}
	entries, _ := os.ReadDir(c.Path("."))
	for _, automatic := range []bool{false, true} {
		for _, entry := range entries {
			name := strings.TrimSuffix(entry.Name(), ".json")
			if !entry.IsDir() && (automatic && strings.HasSuffix(name, ".auto.tfvars") || !automatic && name == "terraform.tfvars") {
				values.readFile(c.Path(entry.Name()))
			}
		}
	}
	for _, flag := range given {
		switch v := c.root.variables[flag.Name]; {
		case flag.File != "":
			values.readFile(c.nearest(flag.File))
		case v == nil:
			refuse(hcl.Range{}, "-var %s: the configuration declares no such variable", flag.Name)
		default:
			values[flag.Name] = v.parse(flag.Value, "-var "+flag.Name)
		}
	}
	return values, nil
}

// nearest looks for a file from the working directory, and then from the root module.
func (c *Config) nearest(name string) string {
	if _, err := os.Stat(name); err != nil {
		if _, err := os.Stat(c.Path(name)); err == nil {
			return c.Path(name)
		}
	}
	return name
}

func (values Values) readFile(name string) {
	label := shown(name)
	data := readSource(label, func() (fs.File, error) { return os.Open(name) })
	countTokens(data, label)
	if filepath.Ext(name) == ".json" || strings.HasPrefix(strings.TrimSpace(string(data)), "{") {
		jsonProperties(parseJSON(data, label), func(name string, _, value hcl.Expression) {
			values[name] = constant(jsonExpression(value, false))
		})
		return
	}
	body, _ := parseNative(data, label)
	for _, block := range body.Blocks {
		refuse(block.TypeRange, "a file of variables holds only NAME = VALUE, and no blocks")
	}
	for _, attribute := range sortedAttributes(body) {
		values[attribute.Name] = constant(attribute.Expr)
	}
}

// ValuesOf converts what encoding/json decoded.
func ValuesOf(decoded map[string]any) Values {
	values := Values{}
	for name, value := range decoded {
		values[name] = fromPlain(value, cty.NilVal, cty.DynamicVal)
	}
	return values
}

// With returns a copy in which these variables have other values.
func (values Values) With(numbers map[string]int) Values {
	changed := maps.Clone(values)
	for name, number := range numbers {
		changed[name] = cty.NumberIntVal(int64(number))
	}
	return changed
}

// Number returns the value of a root variable that could be a count.
func (c *Config) Number(values Values, name string) (int, bool) {
	v := c.root.variables[name]
	value, given := values[name]
	if fallback := exprOf(v.body, "default"); !given && fallback != nil {
		value, _ = (&run{}).eval(fallback, scope{})
	}
	if v.secret() || absent(value) || !isKey(value) {
		return 0, false
	}
	value, err := convert.Convert(value, cty.Number)
	if err != nil {
		return 0, false
	}
	number, accuracy := value.AsBigFloat().Int64()
	return int(number), accuracy == big.Exact && number > 0 && number <= maxInstances
}
