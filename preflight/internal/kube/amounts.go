package kube

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// amountOf counts CPUs in thousandths, and all else in whole units.
func amountOf(name string, quantity resource.Quantity) int64 {
	// Beyond this, the sum over all replicas could overflow.
	const most = endless
	if quantity.CmpInt64(most/1000) > 0 && unitOf(name) == "millicores" || quantity.CmpInt64(most) > 0 {
		return most
	}
	if unitOf(name) == "millicores" {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

func unitOf(name string) string {
	switch {
	case name == "cpu" || strings.HasSuffix(name, "s.cpu"):
		return "millicores"
	case strings.HasSuffix(name, "memory") || strings.HasSuffix(name, "storage") || strings.Contains(name, corev1.ResourceHugePagesPrefix):
		return "bytes"
	}
	return ""
}

// amounts are by resource or by class of stock.
type amounts map[string]int64

func amountsOf(list corev1.ResourceList) amounts {
	converted := amounts{}
	for name, quantity := range list {
		converted[string(name)] = amountOf(string(name), quantity)
	}
	return converted
}

// requestsOf allows for init containers, sidecars and overhead.
func requestsOf(pod *corev1.Pod) amounts {
	return amountsOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
}

func (a amounts) add(other amounts, times int64) {
	for name, amount := range other {
		a[name] += amount * times
	}
}

func (a amounts) covers(needs amounts) bool {
	for name, amount := range needs {
		if amount > max(a[name], 0) {
			return false
		}
	}
	return true
}
