package openstack

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tffit/tffit/cloud"
)

const (
	vcpu   = "VCPU"
	pcpu   = "PCPU"
	memory = "MEMORY_MB"
	disk   = "DISK_GB"
)

// A request is what Nova asks Placement for, to place one server.
type request struct {
	// groups is keyed by suffix. One provider must meet a whole suffixed group.
	groups map[string]*requestGroup
	// pinned means that the PCPU come from a CPU policy, and may fall back on VCPU.
	pinned bool
	// beyond names what the server also needs and no API shows, if anything.
	beyond string
}

type requestGroup struct {
	resources           map[string]int64
	required, forbidden []string
}

var (
	groupedSpec = regexp.MustCompile(`^(resources|trait)([A-Za-z0-9_-]{0,64}):(.+)$`)
	// Nova ignores a class that is neither custom nor one of Placement's own.
	resourceClass = regexp.MustCompile(`^(CUSTOM_[A-Z0-9_]+|VCPU|PCPU|MEMORY_MB|DISK_GB|VGPU\w*|PGPU|FPGA|PCI_DEVICE|SRIOV_NET_VF|` +
		`NUMA_\w+|IPV4_ADDRESS|NET_\w+|MEM_ENCRYPTION_CONTEXT)$`)
)

func newRequest(flavor *cloud.Flavor, image *cloud.Image, volumeBacked bool) request {
	r := request{groups: map[string]*requestGroup{}}
	named := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(flavor.ExtraSpecs)) {
		parts, value := groupedSpec.FindStringSubmatch(key), flavor.ExtraSpecs[key]
		if parts == nil {
			continue
		}
		amount, err := strconv.ParseInt(value, 10, 54)
		switch kind, suffix, name := parts[1], parts[2], parts[3]; {
		case kind == "resources" && err == nil && amount >= 0 && resourceClass.MatchString(name):
			named[name] = true
			r.add(suffix, name, amount)
		case kind == "trait" && value == "required":
			r.group(suffix).required = append(r.group(suffix).required, name)
		case kind == "trait" && value == "forbidden":
			r.group(suffix).forbidden = append(r.group(suffix).forbidden, name)
		}
	}
	var properties map[string]string
	if image != nil {
		properties = image.Properties
	}
	hardware := func(name string) string { return cmp.Or(flavor.ExtraSpecs["hw:"+name], properties["hw_"+name]) }
	if !named[vcpu] && !named[pcpu] {
		r.addCPUs(flavor, hardware("cpu_policy"))
	}
	if !named[memory] {
		r.add("", memory, flavor.RAMMB)
	}
	if local := flavor.EphemeralGB + (flavor.SwapMB+1023)/1024; !named[disk] && volumeBacked {
		r.add("", disk, local)
	} else if !named[disk] {
		r.add("", disk, local+flavor.DiskGB)
	}
	r.addTraits(properties, hardware("cpu_thread_policy"))
	r.beyond = r.beyondPlacement(flavor, hardware)
	return r
}

func (r request) group(suffix string) *requestGroup {
	if r.groups[suffix] == nil {
		r.groups[suffix] = &requestGroup{resources: map[string]int64{}}
	}
	return r.groups[suffix]
}

func (r request) add(suffix, class string, amount int64) {
	if amount > 0 {
		r.group(suffix).resources[class] += amount
	}
}

func (r *request) addCPUs(flavor *cloud.Flavor, policy string) {
	var dedicated int64
	switch policy {
	case "dedicated":
		dedicated, r.pinned = flavor.VCPUs, true
	case "mixed":
		dedicated = maskSize(cmp.Or(flavor.ExtraSpecs["hw:cpu_dedicated_mask"], flavor.ExtraSpecs["hw:cpu_realtime_mask"]), flavor.VCPUs)
	}
	r.add("", vcpu, flavor.VCPUs-dedicated)
	if dedicated > 0 && flavor.ExtraSpecs["hw:emulator_threads_policy"] == "isolate" {
		dedicated++
	}
	r.add("", pcpu, dedicated)
}

// maskSize counts the CPUs in a mask such as "0-3,^2". One that starts by
// excluding is taken from all of them.
func maskSize(mask string, cpus int64) (size int64) {
	for cpu := range min(cpus, 4096) {
		in := strings.HasPrefix(mask, "^")
		for _, rule := range splitList(mask) {
			span, excludes := strings.CutPrefix(rule, "^")
			from, to, _ := strings.Cut(span, "-")
			first, _ := strconv.ParseInt(from, 10, 64)
			last, _ := strconv.ParseInt(cmp.Or(to, from), 10, 64)
			if first <= cpu && cpu <= last {
				in = !excludes
			}
		}
		if in {
			size++
		}
	}
	return size
}

func (r request) addTraits(properties map[string]string, threadPolicy string) {
	base := r.group("")
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		if trait, isTrait := strings.CutPrefix(key, "trait:"); isTrait && properties[key] == "required" {
			base.required = append(base.required, trait)
		}
	}
	switch threadPolicy {
	case "isolate":
		base.forbidden = append(base.forbidden, "HW_CPU_HYPERTHREADING")
	case "require":
		base.required = append(base.required, "HW_CPU_HYPERTHREADING")
	}
}

func (r request) beyondPlacement(flavor *cloud.Flavor, hardware func(string) string) string {
	switch pages := hardware("mem_page_size"); {
	case flavor.SpecsHidden:
		return "extra specs that could not be read"
	case r.totals()[pcpu] > 0:
		return "pinned CPUs in one NUMA cell"
	case pages != "":
		return "memory pages in one NUMA cell"
	case hardware("numa_nodes") != "":
		return "a NUMA layout"
	case flavor.ExtraSpecs["pci_passthrough:alias"] != "" || flavor.ExtraSpecs["accel:device_profile"] != "":
		return "PCI devices"
	case hardware("tpm_version") != "" || hardware("pmem") != "" || strings.EqualFold(hardware("mem_encryption"), "true"):
		return "special hardware"
	}
	for suffix, group := range r.groups {
		if suffix != "" && (len(group.resources) > 1 || flavor.ExtraSpecs["group_policy"] == "isolate") {
			return "several resources from particular providers"
		}
	}
	return ""
}

// totals sums the classes over all groups.
func (r request) totals() map[string]int64 {
	totals := map[string]int64{}
	for _, group := range r.groups {
		for class, amount := range group.resources {
			totals[class] += amount
		}
	}
	return totals
}
