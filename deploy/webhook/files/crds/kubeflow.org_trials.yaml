---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: trials.kubeflow.org
spec:
  group: kubeflow.org
  names:
    categories:
    - all
    - kubeflow
    - katib
    kind: Trial
    listKind: TrialList
    plural: trials
    singular: trial
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[-1:].type
      name: Type
      type: string
    - jsonPath: .status.conditions[-1:].status
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.objectiveValue
      name: Objective
      type: string
    - jsonPath: .status.lastFailure.reason
      name: Last Failure
      type: string
    - jsonPath: .status.conditions[-1:].message
      name: Message
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Trial runs one job with one point of the search space.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: spec is one point of the search, and the job that tries it.
            properties:
              activeDeadlineSeconds:
                description: activeDeadlineSeconds fails the trial once its job has
                  run this long.
                format: int64
                type: integer
              earlyStoppingRules:
                description: earlyStoppingRules stop the trial once all of them hold.
                items:
                  properties:
                    comparison:
                      description: comparison is equal, less or greater. The trial
                        is stopped when the metric compares so to value.
                      type: string
                    name:
                      description: name is the name of the metric.
                      type: string
                    startStep:
                      description: startStep is how many reports must be in before
                        the rule is applied.
                      type: integer
                    value:
                      description: value is the threshold.
                      type: string
                  type: object
                type: array
              failureCondition:
                description: failureCondition is the GJSON path that shows that the
                  job has failed.
                type: string
              labels:
                additionalProperties:
                  type: string
                description: labels are the algorithm's notes on this point.
                type: object
              metricsCollector:
                description: metricsCollector says how the job reports its metrics.
                properties:
                  collector:
                    description: collector says how the metrics are collected. The
                      default reads standard output.
                    properties:
                      customCollector:
                        description: customCollector is the sidecar of the Custom
                          kind.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      kind:
                        description: kind is StdOut, File, TensorFlowEvent, PrometheusMetric,
                          Custom or Push.
                        type: string
                    type: object
                  source:
                    description: source says where the collector finds the metrics.
                    properties:
                      fileSystemPath:
                        description: fileSystemPath is the file or folder that the
                          job writes its metrics to.
                        properties:
                          format:
                            description: format is TEXT or JSON.
                            type: string
                          kind:
                            description: kind is File or Directory.
                            type: string
                          path:
                            description: path is absolute, and inside the primary
                              container.
                            type: string
                        type: object
                      filter:
                        description: filter says how a line of text reports a metric.
                          The default is name=value.
                        properties:
                          metricsFormat:
                            description: metricsFormat holds regular expressions whose
                              first group is a metric's name and whose second is its
                              value.
                            items:
                              type: string
                            type: array
                        type: object
                      httpGet:
                        description: httpGet is the endpoint that the PrometheusMetric
                          collector scrapes.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                type: object
              objective:
                description: objective is copied from the Experiment.
                properties:
                  additionalMetricNames:
                    description: additionalMetricNames are recorded and take no part
                      in the ranking.
                    items:
                      type: string
                    type: array
                  goal:
                    description: goal ends the experiment as soon as a trial reaches
                      it.
                    type: number
                  metricStrategies:
                    description: metricStrategies say which of a metric's many reports
                      stands for the trial.
                    items:
                      properties:
                        name:
                          description: name is the name of the metric.
                          type: string
                        value:
                          description: value is min, max or latest.
                          type: string
                      type: object
                    type: array
                  objectiveMetricName:
                    description: objectiveMetricName is the metric that trials are
                      ranked by.
                    type: string
                  type:
                    description: type is maximize or minimize.
                    type: string
                type: object
              parameterAssignments:
                description: parameterAssignments are the values to try.
                items:
                  properties:
                    name:
                      description: name is the name of the parameter.
                      type: string
                    value:
                      description: value is the value to try.
                      type: string
                  type: object
                type: array
              primaryContainerName:
                description: primaryContainerName is the container that reports metrics.
                type: string
              primaryPodLabels:
                additionalProperties:
                  type: string
                description: primaryPodLabels select the job's pods that report metrics.
                  Empty selects all.
                type: object
              retainRun:
                description: retainRun keeps the job once it has ended.
                type: boolean
              runSpec:
                description: runSpec is the job.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              successCondition:
                description: successCondition is the GJSON path that shows that the
                  job has succeeded.
                type: string
            type: object
          status:
            description: status is the state of the job, and the metrics that it reported.
            properties:
              collection:
                description: collection records how far its logs have been read. It
                  is Usher's addition to Katib's fields.
                properties:
                  gaps:
                    description: gaps describe the parts of the log that could not
                      be read.
                    items:
                      type: string
                    type: array
                  logs:
                    description: logs has the position in each pod's log. If the metrics
                      are pushed, it names the pods that have reported.
                    items:
                      properties:
                        done:
                          description: done is set once the log has been read to its
                            end.
                          type: boolean
                        lines:
                          description: lines is how many lines of this run have been
                            read, counting from the first that has that timestamp.
                          format: int32
                          type: integer
                        pod:
                          description: pod is the name of the pod.
                          type: string
                        podUID:
                          description: podUID distinguishes it from another pod of
                            that name.
                          type: string
                        restart:
                          description: restart is the container's restart count during
                            the run being read.
                          format: int32
                          type: integer
                        secondary:
                          description: secondary is set if the pod has pushed reports
                            and is not a primary pod.
                          type: boolean
                        time:
                          description: time is the latest of the kubelet's timestamps
                            on the lines read, in RFC 3339 with nanoseconds.
                          type: string
                        unfinished:
                          description: unfinished is set if the pod failed, or was
                            deleted before it was seen to succeed. A retry's reports
                            then replace its own.
                          type: boolean
                      type: object
                    type: array
                  metrics:
                    description: metrics sums up the reports read so far.
                    items:
                      properties:
                        latest:
                          description: latest is the last value reported, which may
                            be NaN, +Inf or -Inf.
                          type: string
                        latestTime:
                          description: latestTime is the time, in RFC 3339, that the
                            line holding latest gave for itself, if any.
                          type: string
                        matchedAs:
                          description: matchedAs lists the first few names that were
                            counted as this metric, such as "train/loss val/loss",
                            unless there was only its own.
                          type: string
                        max:
                          description: max is the highest finite value reported.
                          type: string
                        min:
                          description: min is the lowest finite value reported.
                          type: string
                        name:
                          description: name is the name of the metric.
                          type: string
                        openingBest:
                          description: openingBest is the best of the objective's
                            first reports.
                          type: string
                        openingMean:
                          description: openingMean is the mean of the objective's
                            first reports, by which early stopping compares trials.
                          type: string
                        reports:
                          description: reports counts its reports, also those that
                            are not finite.
                          format: int64
                          type: integer
                        text:
                          description: text is the last report of an objective that
                            is not a number, such as the architecture that darts has
                            found.
                          type: string
                      type: object
                    type: array
                  rungs:
                    description: rungs are the objective's reports at the steps where
                      early stopping compares trials.
                    items:
                      type: string
                    type: array
                type: object
              completionTime:
                description: completionTime is when it ended.
                format: date-time
                type: string
              conditions:
                description: conditions are the states that it has been in. The last
                  is the current one.
                items:
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is when status last changed.
                      format: date-time
                      type: string
                    lastUpdateTime:
                      description: lastUpdateTime is when anything in the condition
                        last changed.
                      format: date-time
                      type: string
                    message:
                      description: message is a sentence for people.
                      type: string
                    reason:
                      description: reason is one word for programs.
                      type: string
                    status:
                      description: status is True, False or Unknown.
                      type: string
                    type:
                      description: type names the state, such as Created, Running,
                        Succeeded or Failed.
                      type: string
                  type: object
                type: array
              history:
                description: history holds the learning curves, in at most 16 KiB.
                  It is Usher's addition.
                properties:
                  curves:
                    description: curves has the objective's first.
                    items:
                      properties:
                        every:
                          description: every is set once the curve is thinned to the
                            multiples of this step, and the first, last, lowest and
                            highest reports.
                          format: int64
                          type: integer
                        name:
                          description: name is the name of the metric.
                          type: string
                        points:
                          description: points are separated by spaces. Each is "step,milliseconds,value".
                            Steps count the reports from 1, and a value may be NaN,
                            +Inf or -Inf.
                          type: string
                      type: object
                    type: array
                  start:
                    description: start is the time from which the points' times count.
                    format: date-time
                    type: string
                type: object
              lastFailure:
                description: lastFailure is the latest crash of one of the job's pods,
                  even if a retry has since succeeded. It is Usher's addition.
                properties:
                  container:
                    description: container is the one that failed, or the primary
                      one if the whole pod did.
                    type: string
                  exitCode:
                    description: exitCode is the container's, if it ran.
                    format: int32
                    type: integer
                  message:
                    description: message is the kubelet's, if it gave one.
                    type: string
                  pod:
                    description: pod is the name of the pod.
                    type: string
                  reason:
                    description: reason is the kubelet's, such as Error, OOMKilled
                      or Evicted.
                    type: string
                  time:
                    description: time is when it failed.
                    format: date-time
                    type: string
                type: object
              lastLines:
                description: lastLines is the end of the log of that crash, or of
                  a trial that ended with no result. It is Usher's addition.
                type: string
              lastReconcileTime:
                description: lastReconcileTime is when this status was last written.
                format: date-time
                type: string
              objectiveValue:
                description: objectiveValue is the value that the trial is ranked
                  by, or would be if it ended now, to six digits. It is Usher's addition.
                type: string
              observation:
                description: observation holds the metrics that it reported.
                properties:
                  metrics:
                    description: metrics has an entry for the objective and for each
                      additional metric.
                    items:
                      properties:
                        latest:
                          description: latest is the last value reported, or "unavailable".
                          type: string
                        max:
                          description: max is the highest value reported, or "unavailable".
                          type: string
                        min:
                          description: min is the lowest value reported, or "unavailable".
                          type: string
                        name:
                          description: name is the name of the metric.
                          type: string
                      type: object
                    type: array
                type: object
              startTime:
                description: startTime is when the trial began.
                format: date-time
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
