// Package spark holds the folders that turn Spark's kinds into what is created for them: the driver pod and its
// configuration, the objects beside it, and the ticks of a schedule. All of it is pure, and validation and the reconcilers share it.
package spark
