package sparksubmit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// Spark's own defaults and limits.
const (
	defaultHeapMiB     = 1024
	minOverheadMiB     = 384
	reservedHeapBytes  = 300 * mebibyte
	leastHeapToReserve = 1.5
)

// sizing is a request or a limit of the container that runs Spark.
type sizing struct {
	limit    bool
	resource corev1.ResourceName
}

func (p *pod) request(name corev1.ResourceName, quantity resource.Quantity, origin *field.Path) {
	put(&p.spark().Resources.Requests, name, quantity)
	p.sized[sizing{false, name}] = origin
}

func (p *pod) limit(name corev1.ResourceName, quantity resource.Quantity, origin *field.Path) {
	put(&p.spark().Resources.Limits, name, quantity)
	p.sized[sizing{true, name}] = origin
}

func (p *pod) applySizes() {
	c, r := p.b.conf, p.role
	if given := p.spark().Resources; !given.Requests.Cpu().IsZero() || !given.Requests.Memory().IsZero() || !given.Limits.Memory().IsZero() {
		instead := "coreRequest, memory and memoryLimit"
		if IsServer(p.b.app) {
			instead = "cores and memory"
		}
		p.b.Warn(p.sparkPath.Child("resources"), "Spark replaces the CPU request and the memory here: set %s in %s", instead, r.path)
	}
	heap := p.heapMiB()
	put(&p.b.out.HeapMiB, r.name, heap)
	memory := *resource.NewQuantity((heap+p.nonHeapMiB())*mebibyte, resource.BinarySI)
	p.request(corev1.ResourceMemory, memory, c.origin(r.key("memory")))
	p.limit(corev1.ResourceMemory, memory, c.origin(r.key("memory")))

	cores := c.count(r.key("cores"), 1, 1)
	if !c.has(r.k8sKey("request.cores")) {
		p.request(corev1.ResourceCPU, *resource.NewQuantity(int64(cores), resource.DecimalSI), c.origin(r.key("cores")))
	}
	p.sizeFrom(r.k8sKey("request.cores"), corev1.ResourceCPU, p.request)
	p.sizeFrom(r.k8sKey("limit.cores"), corev1.ResourceCPU, p.limit)
	p.applyDevices()
}

func (p *pod) sizeFrom(key string, name corev1.ResourceName, set func(corev1.ResourceName, resource.Quantity, *field.Path)) {
	if c := p.b.conf; c.known(key) {
		if quantity, err := parseQuantity(c.text(key)); err != nil {
			c.denyProperty(key, "%v", err)
		} else {
			set(name, quantity, c.origin(key))
		}
	}
}

func (p *pod) heapMiB() int64 {
	c, key := p.b.conf, p.role.key("memory")
	heap := c.mebibytes(key, defaultHeapMiB)
	reserved := c.bytes("spark.testing.reservedMemory", reservedHeapBytes, 1)
	if least := max(1, int64(math.Ceil(leastHeapToReserve*float64(reserved)/mebibyte))); heap < least {
		c.denyProperty(key, "must be at least %dm: Spark does not start with a smaller heap", least)
	}
	return heap
}

// normalizeHeap rewrites the heap for the JVM, which gets it as written and reads neither 1gb nor a bare number as Spark does.
func (p *pod) normalizeHeap() {
	c, key := p.b.conf, p.role.key("memory")
	if size, err := parseSize(c.text(key), mebibyte); err == nil {
		c.set(key, fmt.Sprintf("%dm", size/mebibyte), c.origin(key))
	}
}

func (p *pod) nonHeapMiB() int64 {
	c, r := p.b.conf, p.role
	factorKey := c.first(r.key("memoryOverheadFactor"), keyOverheadFactor)
	factor := c.factor(factorKey, 0.1)
	switch {
	case factor == 0 && factorKey != keyOverheadFactor:
		c.denyProperty(factorKey, "must be above 0")
	case factor >= 5:
		p.b.Warn(c.origin(factorKey), "is a share of the heap, not a percentage: %g adds %g times the heap", factor, factor)
	}
	least := int64(minOverheadMiB)
	if !p.b.version.before(spark40) {
		least = c.mebibytes(r.key("minMemoryOverhead"), least)
	}
	nonHeap := c.mebibytes(r.key("memoryOverhead"), max(least, int64(min(factor*float64(p.heapMiB()), math.MaxInt32))))
	if r.isDriver() {
		return nonHeap
	}
	if enabled := "spark.memory.offHeap.enabled"; c.boolean(enabled, false) {
		// A size that does not parse has been reported already.
		size := c.bytes("spark.memory.offHeap.size", mebibyte, 1) / mebibyte
		if size == 0 || !c.has("spark.memory.offHeap.size") {
			c.denyProperty(enabled, "needs spark.memory.offHeap.size of 1m or more")
		}
		nonHeap += size
	}
	if pyspark := c.mebibytes("spark.executor.pyspark.memory", 0); p.b.program.language == python {
		nonHeap += pyspark
	}
	return nonHeap
}

// applyDevices turns spark.ROLE.resource.NAME.{amount,vendor} into limits.
func (p *pod) applyDevices() {
	c, prefix := p.b.conf, p.role.key("resource.")
	for _, amount := range c.under(prefix) {
		device, isAmount := strings.CutSuffix(amount.name, ".amount")
		if !isAmount || c.count(prefix+amount.name, 0, 0) == 0 {
			continue
		}
		vendor := prefix + device + ".vendor"
		if name := c.text(vendor) + "/" + device; len(validation.IsQualifiedName(name)) > 0 {
			p.b.Deny(field.Required(c.origin(vendor), "name the domain of the device's vendor, such as nvidia.com"))
		} else {
			p.sizeFrom(prefix+amount.name, corev1.ResourceName(name), p.limit)
		}
	}
}

// customizeSizes applies the fields that override Spark's sizes.
func (p *pod) customizeSizes() {
	fields, path := p.role.fields, p.role.path
	if text := ptr.Deref(fields.MemoryLimit, ""); text != "" {
		if limit, err := parseMemoryLimit(text); err != nil {
			p.b.Deny(field.Invalid(path.Child("memoryLimit"), text, err.Error()))
		} else {
			p.limit(corev1.ResourceMemory, limit, path.Child("memoryLimit"))
		}
	}
	if gpu := fields.GPU; gpu != nil && gpu.Name != "" && gpu.Quantity > 0 {
		p.limit(corev1.ResourceName(gpu.Name), *resource.NewQuantity(gpu.Quantity, resource.DecimalSI), path.Child("gpu"))
	}
	for name, quantity := range fields.CustomResources.Requests {
		p.request(name, quantity, path.Child("customResources", "requests").Key(string(name)))
	}
	for name, quantity := range fields.CustomResources.Limits {
		p.limit(name, quantity, path.Child("customResources", "limits").Key(string(name)))
	}
	p.spark().Resources.Claims = append(p.spark().Resources.Claims, fields.CustomResources.Claims...)
}

// checkSizes finds the requests above their limits, which the API server would refuse.
func (p *pod) checkSizes() {
	sizes, inTemplate := p.spark().Resources, p.sparkPath.Child("resources")
	for _, name := range slices.Sorted(maps.Keys(sizes.Limits)) {
		request, limit := sizes.Requests[name], sizes.Limits[name]
		if request.Cmp(limit) <= 0 {
			continue
		}
		fix := "raise the limit or lower the request"
		if name == corev1.ResourceCPU && !p.b.conf.has(p.role.k8sKey("request.cores")) {
			smaller := p.role.path.Child("coreRequest")
			if IsServer(p.b.app) {
				smaller = p.b.conf.origin(p.role.k8sKey("request.cores"))
			}
			fix = "raise the limit, or set " + smaller.String()
		}
		p.b.Deny(field.Invalid(cmp.Or(p.sized[sizing{true, name}], inTemplate), limit.String(), fmt.Sprintf(
			"the %s limit is below the request of %s that follows from %s: %s", name, &request, cmp.Or(p.sized[sizing{false, name}], inTemplate), fix)))
	}
}
