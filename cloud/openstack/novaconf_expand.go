package openstack

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// reference matches what oslo.config substitutes: $$, $name and ${name}, where a
// name may start with a group and a dot. Any other dollar sign is text.
var reference = regexp.MustCompile(`\$(?:\$|[A-Za-z_][\w.]*|\{[A-Za-z_][\w.]*\})`)

// novaDefaults has the defaults that a reference may rest on. The default of
// initial_cpu_allocation_ratio is missing, because it depends on the release.
var novaDefaults = map[string]string{
	"DEFAULT.default_availability_zone":          "nova",
	"DEFAULT.default_schedule_zone":              "",
	"DEFAULT.internal_service_availability_zone": "internal",
	"DEFAULT.cpu_allocation_ratio":               "",
	"DEFAULT.ram_allocation_ratio":               "",
	"DEFAULT.disk_allocation_ratio":              "",
	"DEFAULT.initial_ram_allocation_ratio":       "1.5",
	"DEFAULT.initial_disk_allocation_ratio":      "1.0",
	"filter_scheduler.cpu_weight_multiplier":     "1.0",
	"filter_scheduler.ram_weight_multiplier":     "1.0",
	"filter_scheduler.disk_weight_multiplier":    "1.0",
}

// These errors name no option, since in a password what follows a dollar sign is a part of it.
var (
	errNotSet    = errors.New("rests on an option that this file does not set")
	errAmbiguous = errors.New("rests on a name that is set both in its own group and in [DEFAULT]")
	errCircle    = errors.New("leads round in a circle")
	errList      = errors.New("rests on a list, which Nova would not insert item by item")
	errSecret    = errors.New("rests on an option that tffit does not read, as it may be secret")
)

// No real setting takes this many substitutions, and a circle takes more.
const mostSubstitutions = 100

// An expansion works out the value of one kept option.
type expansion struct {
	conf novaConf
	// anyText means that the kept option's type would not stop a password.
	anyText       bool
	substitutions int
}

// expand returns an option's value with its references replaced, as oslo.config does it.
func (c novaConf) expand(o option) (string, error) {
	e := &expansion{conf: c, anyText: o.kind().takesAnyText()}
	value, failed, err := e.substitute(c[o], o.group)
	if err != nil {
		return "", fmt.Errorf("refers to %s, which %w", failed, err)
	}
	return value, nil
}

// substitute returns with an error the reference in the text that led to it.
func (e *expansion) substitute(text, group string) (value, failed string, err error) {
	text = strings.ReplaceAll(text, `\$`, "$$")
	var expanded strings.Builder
	done := 0
	for _, span := range reference.FindAllStringIndex(text, -1) {
		written := text[span[0]:span[1]]
		inserted := "$"
		if written != "$$" {
			inserted, err = e.valueOf(strings.Trim(written, "${}"), group)
			if err != nil {
				return "", written, err
			}
		}
		expanded.WriteString(text[done:span[0]] + inserted)
		done = span[1]
	}
	return expanded.String() + text[done:], "", nil
}

func (e *expansion) valueOf(name, group string) (string, error) {
	e.substitutions++
	if e.substitutions > mostSubstitutions {
		return "", errCircle
	}
	o, err := e.conf.find(name, group)
	if err != nil {
		return "", err
	}
	text, set := e.conf[o]
	if !set {
		text, set = novaDefaults[o.key()]
	}
	switch {
	case !set:
		return "", errNotSet
	case o.kind() == listSetting:
		return "", errList
	case e.anyText && !o.isPublic():
		return "", errSecret
	}
	value, _, err := e.substitute(text, o.group)
	return value, err
}

// find returns the option that a name means within a group. Nova takes the group's
// own option if it has one of that name, set or not, and else that of [DEFAULT].
func (c novaConf) find(name, group string) (option, error) {
	if group, name, qualified := strings.Cut(name, "."); qualified {
		return newOption(group, name), nil
	}
	own := option{group, name}
	general := option{defaultGroup, name}
	if own.kind() != "" {
		return own, nil
	}
	ownText, ownSet := c[own]
	if general.kind() != "" || !ownSet {
		return general, nil
	}
	// Only Nova knows which of the two is a real option.
	if generalText, generalSet := c[general]; generalSet && generalText != ownText {
		return option{}, errAmbiguous
	}
	return own, nil
}

// isPublic reports whether an option's value may go into a snapshot as text.
func (o option) isPublic() bool {
	return o.kind() != "" || o == option{defaultGroup, "host"} || strings.HasSuffix(o.name, "_zone")
}
