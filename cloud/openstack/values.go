package openstack

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A number is a JSON number, or text in its place: "20.0", "" or "infinite".
type number struct {
	value float64
	// word is the text, if it is no number.
	word  string
	given bool
}

func (n *number) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	n.given = true
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, &n.value)
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(value, 0) && !math.IsNaN(value) {
		n.value = value
	} else {
		n.word = text
	}
	return nil
}

// convertAll converts a list, orders it by a unique key and drops what two
// pages both held. Empty lists and maps are nil throughout, so that a snapshot
// equals its own saved copy.
func convertAll[From, To any](items []From, convert func(From) To, key func(To) string) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	slices.SortStableFunc(converted, func(a, b To) int { return strings.Compare(key(a), key(b)) })
	return slices.CompactFunc(converted, func(a, b To) bool { return key(a) == key(b) })
}

func sorted(texts []string) []string { return slices.Sorted(slices.Values(texts)) }

func nilIfEmpty[V any](m map[string]V) map[string]V {
	if len(m) == 0 {
		return nil
	}
	return m
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// withZone turns the UTC times that some replies give without a zone into RFC 3339.
func withZone(text string) string {
	if at, err := time.Parse("2006-01-02T15:04:05", text); err == nil {
		return at.Format(time.RFC3339)
	}
	return text
}

// withoutTraceback cuts off the traceback that an error passed between Nova's
// services carries in its message.
func withoutTraceback(message string) string {
	message, _, _ = strings.Cut(message, "Traceback (most recent call last)")
	return strings.TrimSpace(message)
}
