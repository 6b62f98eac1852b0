package object

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Endless stands for an amount that is not known, taken in the plan's favour. The sum of
// more than this over all replicas could overflow.
const Endless = 1 << 49

// Parsing and comparing take time that grows with a quantity's digits and its exponent.
const longestQuantity = 64

var hugeExponent = regexp.MustCompile(`[eE][+-]?0*[1-9][0-9]{2}`)

func parseQuantity(text string) (resource.Quantity, error) {
	if len(text) > longestQuantity || hugeExponent.MatchString(text) {
		return resource.Quantity{}, resource.ErrNumeric
	}
	return resource.ParseQuantity(text)
}

// AmountOf counts CPUs in thousandths, and all else in whole units.
func AmountOf(name string, quantity resource.Quantity) int64 {
	inThousandths := UnitOf(name) == "millicores"
	switch {
	case quantity.CmpInt64(Endless) > 0, inThousandths && quantity.CmpInt64(Endless/1000) > 0:
		return Endless
	case inThousandths:
		return quantity.MilliValue()
	}
	return quantity.Value()
}

// UnitOf returns the unit of a resource of a node or a quota, or "" for a count.
func UnitOf(name string) string {
	switch {
	case name == "cpu" || strings.HasSuffix(name, "s.cpu"):
		return "millicores"
	case strings.HasSuffix(name, "memory"), strings.HasSuffix(name, "storage"),
		strings.Contains(name, corev1.ResourceHugePagesPrefix):
		return "bytes"
	}
	return ""
}

// Amounts are by the name of a resource.
type Amounts map[string]int64

// AmountsOf converts a list with AmountOf.
func AmountsOf(list corev1.ResourceList) Amounts {
	converted := Amounts{}
	for name, quantity := range list {
		converted[string(name)] = AmountOf(string(name), quantity)
	}
	return converted
}

// RequestsOf allows for init containers, sidecars and overhead.
func RequestsOf(pod *corev1.Pod) Amounts {
	return AmountsOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
}

// Add adds the other amounts so many times.
func (a Amounts) Add(other Amounts, times int64) {
	for name, amount := range other {
		a[name] += amount * times
	}
}

// Covers reports whether there is enough for each need.
func (a Amounts) Covers(needs Amounts) bool {
	for name, amount := range needs {
		if amount > max(a[name], 0) {
			return false
		}
	}
	return true
}

// WithDefaults adds to a list what it lacks, from the first default that has it.
func WithDefaults(list corev1.ResourceList, defaults ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, fallback := range slices.Backward(defaults) {
		maps.Copy(merged, fallback)
	}
	maps.Copy(merged, list)
	return merged
}
