package sparksubmit

import (
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// defaultExecutors is Spark's number when nothing sets one.
	defaultExecutors = 2
	// maxPodNamePrefix leaves room for "-exec-" and any executor's number.
	maxPodNamePrefix = 237
)

// checkRuntimeConf finds the properties on which the driver would fail as it starts.
func (b *builder) checkRuntimeConf() {
	c := b.conf
	for _, r := range []role{b.driverRole(), b.executorRole()} {
		for _, key := range []string{r.key("extraJavaOptions"), r.key("defaultJavaOptions")} {
			if strings.Contains(c.text(key), "-Xmx") {
				c.denyProperty(key, "Spark refuses -Xmx here: set the heap in %s", r.path.Child("memory"))
			}
		}
	}
	if key := "spark.executor.extraJavaOptions"; strings.Contains(c.text(key), "-Dspark") {
		c.denyProperty(key, "Spark refuses -Dspark here: set Spark's properties in %s", c.path)
	}
	if tasks, cores := c.count("spark.task.cpus", 1, 1), c.count("spark.executor.cores", 1, 1); tasks > cores {
		c.denyProperty("spark.task.cpus", "no task would fit an executor of %d cores: raise %s", cores, c.origin("spark.executor.cores"))
	}
	if key := k8s + "executor.podNamePrefix"; c.has(key) {
		problems := validation.IsDNS1123Subdomain(c.text(key))
		b.DenyInvalid(c.origin(key), c.text(key), problems)
		if len(problems) == 0 && len(c.text(key)) > maxPodNamePrefix {
			b.Deny(field.TooLong(c.origin(key), "", maxPodNamePrefix))
		}
	}
	for _, key := range []string{"spark.driver.maxResultSize", "spark.kryoserializer.buffer.max"} {
		c.bytes(key, 0, 1)
	}
	c.boolean(k8s+"executor.deleteOnTermination", true)
	b.checkPythonVersion()
}

func (b *builder) checkPythonVersion() {
	key := k8s + "pyspark.pythonVersion"
	switch {
	case b.conf.oneOf(key, "3", "2", "3") == "3" || b.version.before(spark31):
	case b.version.before(spark40):
		b.conf.denyProperty(key, `Spark dropped Python 2 in 3.1: write "3"`)
	default:
		b.Warn(b.conf.origin(key), "Spark 4 ignores it and runs Python 3")
	}
}

func (b *builder) initialExecutors() int32 {
	c := b.conf
	if !c.boolean(keyDynamic+"enabled", false) {
		return c.count(keyInstances, defaultExecutors, 1)
	}
	most, initial := c.count(keyDynamic+"maxExecutors", math.MaxInt32, 1), int32(0)
	for _, key := range []string{keyDynamic + "minExecutors", keyDynamic + "initialExecutors", keyInstances} {
		count := c.count(key, 0, 0)
		if count > most {
			c.denyProperty(key, "must be at most %s, which is %d", c.origin(keyDynamic+"maxExecutors"), most)
		}
		initial = max(initial, count)
	}
	tracking := keyDynamic + "shuffleTracking.enabled"
	if !c.boolean(tracking, true) && !c.has("spark.shuffle.service.enabled") && !c.has("spark.shuffle.sort.io.plugin.class") &&
		!c.has("spark.storage.decommission.shuffleBlocks.enabled") {
		b.Warn(c.origin(tracking), "without it, dynamic allocation needs a shuffle service or the decommissioning of shuffle blocks")
	}
	if timeout := keyDynamic + "shuffleTracking.timeout"; strings.HasPrefix(c.text(timeout), "-") {
		c.denyProperty(timeout, "must be 0 or more")
	}
	return initial
}
