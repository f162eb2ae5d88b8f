package sparksubmit

import (
	"math"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

// maxPodNamePrefix leaves room for "-exec-" and any executor's number.
const maxPodNamePrefix = 237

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
	if tasks, cores := c.count("spark.task.cpus", 1, 1), c.count("spark.executor.cores", 1, 1); tasks > cores && b.sees("spark.executor.cores") {
		c.denyProperty("spark.task.cpus", "no task would fit an executor of %d cores: raise %s", cores, c.origin("spark.executor.cores"))
	}
	if key := k8s + "executor.podNamePrefix"; c.known(key) {
		problems := validation.IsDNS1123Subdomain(c.text(key))
		b.DenyInvalid(c.origin(key), c.text(key), problems)
		if len(problems) == 0 && len(c.text(key)) > maxPodNamePrefix {
			b.Deny(field.TooLong(c.origin(key), "", maxPodNamePrefix))
		}
	}
	for _, key := range []string{keyMaxResultSize, "spark.kryoserializer.buffer.max"} {
		c.bytes(key, 0, 1)
	}
	c.boolean(k8s+"executor.deleteOnTermination", true)
	b.checkPythonVersion()
	b.checkHeartbeat()
	b.warnOfIgnoredEnv(b.driverRole(), "spark.driverEnv.", k8s+"driver.env.")
	b.warnOfIgnoredEnv(b.executorRole(), k8s+"executorEnv.", k8s+"executor.env.")
}

// warnOfIgnoredEnv catches a prefix that was guessed from the other role's.
func (b *builder) warnOfIgnoredEnv(r role, prefixes ...string) {
	for _, prefix := range prefixes {
		for _, variable := range b.conf.under(prefix) {
			b.Warn(variable.origin, "Spark ignores it: write %s%s, or use %s", r.envPrefix, variable.name, r.path.Child("env"))
		}
	}
}

// sees reports whether the builder has the value that Spark will: no reference hides it, nor a sparkConfigMap that was not read.
func (b *builder) sees(key string) bool {
	if b.conf.has(key) {
		return b.conf.known(key)
	}
	return ptr.Deref(b.spec.SparkConfigMap, "") == "" || b.input.SparkConfigMap != nil
}

func (b *builder) checkHeartbeat() {
	const heartbeat, timeout = "spark.executor.heartbeatInterval", "spark.network.timeout"
	c := b.conf
	every, limit := c.seconds(heartbeat, 10, "ms"), math.Trunc(c.seconds(timeout, 120, "s"))
	if every >= limit && b.sees(heartbeat) && b.sees(timeout) {
		c.denyProperty(c.first(heartbeat, timeout), "Spark refuses a %s of %gs with a %s of %gs: make the timeout the longer", heartbeat, every, timeout, limit)
	}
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
	if b.out.Dynamic = c.boolean(keyDynamic+"enabled", false); !b.out.Dynamic {
		// This is the field's default, which an application with a sparkConfigMap does not get. Spark's own is 2.
		c.putDefault(keyInstances, "1")
		return c.count(keyInstances, 1, 1)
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
