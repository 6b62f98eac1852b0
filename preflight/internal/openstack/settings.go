package openstack

import (
	"slices"
	"strconv"
	"strings"
)

// settings are those of nova.conf, or nil if it was not given.
type settings map[string]string

func (s settings) flag(key string, byDefault bool) bool {
	switch strings.ToLower(s[key]) {
	case "true", "yes", "on", "1":
		return true
	case "false", "no", "off", "0":
		return false
	}
	return byDefault
}

func (s settings) number(key string, byDefault float64) float64 {
	if number, err := strconv.ParseFloat(s[key], 64); err == nil {
		return number
	}
	return byDefault
}

func (s settings) list(key string) []string { return splitList(s[key]) }

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' || r == '\n' || r == '\t' })
}

func (s settings) filters() []string {
	if _, set := s["filter_scheduler.enabled_filters"]; set {
		return s.list("filter_scheduler.enabled_filters")
	}
	return []string{
		"ComputeFilter", "ComputeCapabilitiesFilter", "ImagePropertiesFilter",
		"ServerGroupAntiAffinityFilter", "ServerGroupAffinityFilter",
	}
}

func (s settings) filtersWith(name string) bool { return slices.Contains(s.filters(), name) }

func (s settings) crossZoneAttach() bool { return s.flag("cinder.cross_az_attach", true) }

// assumeDefault notes a default that mattered, unless nova.conf was given.
func (t *target) assumeDefault(assumption string) {
	if t.settings == nil {
		t.check.Assume(assumption + ", Nova's default; --nova-conf would tell")
	}
}
