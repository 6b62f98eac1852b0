package nodepool

import (
	"regexp"
	"strconv"
)

// A size is what a machine has. Pods is what EKS allows it, or zero.
type size struct{ cpus, mib, pods int64 }

// Only the families whose names give their size are known.
var (
	ec2General   = regexp.MustCompile(`^([cmr])[5-9][a-z-]*\.(large|(\d{0,2})xlarge)$`)
	ec2Burstable = regexp.MustCompile(`^t(?:3|3a|4g)\.(\w+)$`)
	gceGeneral   = regexp.MustCompile(`^(?:e2|n2|n2d|t2d|t2a|c2|c2d|c3|c3d)-(standard|highmem)-(\d{1,3})$`)
	gceCustom    = regexp.MustCompile(`^(?:\w+-)?custom-(\d{1,3})-(\d{1,7})$`)
	azureGeneral = regexp.MustCompile(`(?i)^Standard_([DEF])([248]|16|32|48)a?d?s?_v([2-6])$`)

	burstable = map[string]size{
		"small":   {2, 2048, 8},
		"medium":  {2, 4096, 17},
		"large":   {2, 8192, 35},
		"xlarge":  {4, 16384, 58},
		"2xlarge": {8, 32768, 58},
	}
	gibPerCPU = map[string]int64{"c": 2, "m": 4, "r": 8, "standard": 4, "highmem": 8, "F": 2, "D": 4, "E": 8}
)

func machineSize(name string) (s size, known bool) {
	// The patterns allow a few digits, or none.
	number := func(text string) int64 {
		n, _ := strconv.ParseInt(text, 10, 64)
		return n
	}
	sized := func(cpus int64, class string, pods int64) (size, bool) {
		return size{cpus, cpus * gibPerCPU[class] << 10, pods}, gibPerCPU[class] > 0
	}
	if match := ec2General.FindStringSubmatch(name); match != nil {
		if match[2] == "large" {
			return sized(2, match[1], 29)
		}
		return sized(4*max(number(match[3]), 1), match[1], 58)
	}
	if match := ec2Burstable.FindStringSubmatch(name); match != nil {
		s, known = burstable[match[1]]
		return s, known
	}
	if match := gceGeneral.FindStringSubmatch(name); match != nil {
		return sized(number(match[2]), match[1], 0)
	}
	if match := gceCustom.FindStringSubmatch(name); match != nil {
		return size{number(match[1]), number(match[2]), 0}, true
	}
	// The numbers of the D series of version 2 are not counts of CPUs.
	if match := azureGeneral.FindStringSubmatch(name); match != nil && (match[3] == "2") == (match[1] == "F") {
		return sized(number(match[2]), match[1], 0)
	}
	// Its two CPUs are shared, and count as one.
	if name == "e2-medium" {
		return size{1, 4096, 0}, true
	}
	return size{}, false
}

func sameSize(a, b string) bool {
	first, _ := machineSize(a)
	second, _ := machineSize(b)
	return first == second
}

var armMachine = regexp.MustCompile(`^(?:[a-z]+\d+g[a-z]*\.|t2a-)`)

// architectureOf returns "" for a machine that is not known.
func architectureOf(name string) string {
	if _, known := machineSize(name); !known {
		return ""
	}
	if armMachine.MatchString(name) {
		return "arm64"
	}
	return "amd64"
}
