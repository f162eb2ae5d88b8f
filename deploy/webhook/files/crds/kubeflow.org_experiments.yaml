---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: experiments.kubeflow.org
spec:
  group: kubeflow.org
  names:
    categories:
    - all
    - kubeflow
    - katib
    kind: Experiment
    listKind: ExperimentList
    plural: experiments
    singular: experiment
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
    - jsonPath: .status.conditions[-1:].reason
      name: Reason
      priority: 1
      type: string
    - jsonPath: .status.trials
      name: Trials
      priority: 1
      type: integer
    - jsonPath: .status.currentOptimalTrial.bestTrialName
      name: Best
      priority: 1
      type: string
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: Experiment searches for the parameters that give a job its best
          result.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: spec says what to search for, and how.
            properties:
              activeDeadlineSeconds:
                description: activeDeadlineSeconds ends the experiment, and stops
                  its trials, this long after it began. It is Usher's addition to
                  Katib's fields.
                format: int64
                type: integer
              algorithm:
                description: algorithm chooses the points to try.
                properties:
                  algorithmName:
                    description: algorithmName names the search algorithm, such as
                      random, grid or tpe.
                    type: string
                  algorithmSettings:
                    description: algorithmSettings tune it.
                    items:
                      properties:
                        name:
                          description: name is the name of the setting, such as random_state.
                          type: string
                        value:
                          description: value is its value, as text.
                          type: string
                      type: object
                    type: array
                type: object
              earlyStopping:
                description: earlyStopping ends trials that are doing badly.
                properties:
                  algorithmName:
                    description: algorithmName names the early-stopping algorithm,
                      such as medianstop.
                    type: string
                  algorithmSettings:
                    description: algorithmSettings tune it.
                    items:
                      properties:
                        name:
                          description: name is the name of the setting, such as start_step.
                          type: string
                        value:
                          description: value is its value, as text.
                          type: string
                      type: object
                    type: array
                type: object
              maxFailedTrialCount:
                description: maxFailedTrialCount is how many failed trials fail the
                  experiment.
                format: int32
                type: integer
              maxTrialCount:
                description: maxTrialCount is the budget. Without one the search goes
                  on until the goal is met or the space is used up.
                format: int32
                type: integer
              metricsCollectorSpec:
                description: metricsCollectorSpec says how a trial reports its metrics.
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
              nasConfig:
                description: nasConfig takes the place of parameters in an architecture
                  search.
                properties:
                  graphConfig:
                    description: graphConfig is the shape of the network.
                    properties:
                      inputSizes:
                        description: inputSizes are the dimensions of its input.
                        items:
                          format: int32
                          type: integer
                        type: array
                      numLayers:
                        description: numLayers is the depth of the network.
                        format: int32
                        type: integer
                      outputSizes:
                        description: outputSizes are the dimensions of its output.
                        items:
                          format: int32
                          type: integer
                        type: array
                    type: object
                  operations:
                    description: operations are the candidates for each layer.
                    items:
                      properties:
                        operationType:
                          description: operationType names the operation, such as
                            convolution.
                          type: string
                        parameters:
                          description: parameters are the choices within the operation.
                          items:
                            properties:
                              feasibleSpace:
                                description: feasibleSpace holds the values that it
                                  may take.
                                properties:
                                  distribution:
                                    description: 'distribution says how a range is
                                      sampled: uniform, logUniform, normal or logNormal.'
                                    type: string
                                  list:
                                    description: list holds the values of a discrete
                                      or categorical parameter.
                                    items:
                                      type: string
                                    type: array
                                  max:
                                    description: max is the upper end of a range,
                                      and is part of it.
                                    type: string
                                  min:
                                    description: min is the lower end of a range,
                                      and is part of it.
                                    type: string
                                  step:
                                    description: step confines a range to min plus
                                      its multiples.
                                    type: string
                                type: object
                              name:
                                description: name is how the trial template refers
                                  to the parameter.
                                type: string
                              parameterType:
                                description: parameterType is double, int, discrete
                                  or categorical.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                type: object
              objective:
                description: objective says which metric to optimize, and in which
                  direction.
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
              parallelTrialCount:
                description: parallelTrialCount is how many trials run at once.
                format: int32
                type: integer
              parameters:
                description: parameters are the dimensions of the search space.
                items:
                  properties:
                    feasibleSpace:
                      description: feasibleSpace holds the values that it may take.
                      properties:
                        distribution:
                          description: 'distribution says how a range is sampled:
                            uniform, logUniform, normal or logNormal.'
                          type: string
                        list:
                          description: list holds the values of a discrete or categorical
                            parameter.
                          items:
                            type: string
                          type: array
                        max:
                          description: max is the upper end of a range, and is part
                            of it.
                          type: string
                        min:
                          description: min is the lower end of a range, and is part
                            of it.
                          type: string
                        step:
                          description: step confines a range to min plus its multiples.
                          type: string
                      type: object
                    name:
                      description: name is how the trial template refers to the parameter.
                      type: string
                    parameterType:
                      description: parameterType is double, int, discrete or categorical.
                      type: string
                  type: object
                type: array
              resumePolicy:
                description: 'resumePolicy says whether a finished experiment goes
                  on when its budget is raised: Never, LongRunning or FromVolume.'
                type: string
              suspend:
                description: suspend keeps new trials from starting. Those that have
                  started go on. It is Usher's addition to Katib's fields.
                type: boolean
              trialTemplate:
                description: trialTemplate is the job that each trial runs.
                properties:
                  activeDeadlineSeconds:
                    description: activeDeadlineSeconds fails a trial whose job has
                      run this long. Time in a queue does not count. It is Usher's
                      addition to Katib's fields.
                    format: int64
                    type: integer
                  configMap:
                    description: configMap holds the job's manifest, in place of trialSpec.
                    properties:
                      configMapName:
                        description: configMapName is the name of the ConfigMap.
                        type: string
                      configMapNamespace:
                        description: configMapNamespace is the namespace of the ConfigMap.
                        type: string
                      digest:
                        description: digest is Usher's addition to Katib's fields.
                          Admission sets it to a hash of the manifest that it checked
                          and authorised, and no trial is made from any other. Changing
                          it admits the manifest again.
                        type: string
                      templatePath:
                        description: templatePath is the key that holds the manifest.
                        type: string
                    type: object
                  failureCondition:
                    description: failureCondition is a GJSON path over the job. The
                      trial has failed once it yields an object or array that is not
                      empty.
                    type: string
                  primaryContainerName:
                    description: primaryContainerName is the container that reports
                      metrics.
                    type: string
                  primaryPodLabels:
                    additionalProperties:
                      type: string
                    description: primaryPodLabels select the job's pods that report
                      metrics. Empty selects all.
                    type: object
                  retain:
                    description: retain keeps a trial's job once it has ended.
                    type: boolean
                  successCondition:
                    description: successCondition is a GJSON path over the job. The
                      trial has succeeded once it yields an object or array that is
                      not empty.
                    type: string
                  trialParameters:
                    description: trialParameters declare the template's placeholders.
                    items:
                      properties:
                        description:
                          description: description is a note for people.
                          type: string
                        name:
                          description: name is what follows "trialParameters." in
                            the placeholder.
                          type: string
                        reference:
                          description: reference is the name of a parameter, or a
                            property of the job such as ${trialSpec.Name}.
                          type: string
                      type: object
                    type: array
                  trialSpec:
                    description: trialSpec is the job's manifest, with placeholders
                      such as ${trialParameters.rate}.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              warmStartFrom:
                description: warmStartFrom names earlier Experiments of this namespace,
                  whose results the search starts from. It is Usher's addition to
                  Katib's fields.
                items:
                  type: string
                type: array
            type: object
          status:
            description: status is the progress of the search, and its best result.
            properties:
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
              currentOptimalTrial:
                description: currentOptimalTrial is the best trial so far.
                properties:
                  bestTrialName:
                    description: bestTrialName is the name of the Trial.
                    type: string
                  observation:
                    description: observation holds its metrics. It is written even
                      when empty, as Katib's Python client reads through it without
                      checking.
                    properties:
                      metrics:
                        description: metrics has an entry for the objective and for
                          each additional metric.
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
                  parameterAssignments:
                    description: parameterAssignments are the values that it tried.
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
                type: object
              earlyStoppedTrialList:
                description: earlyStoppedTrialList names the trials that were stopped
                  early.
                items:
                  type: string
                type: array
              failedTrialList:
                description: failedTrialList names the trials that failed.
                items:
                  type: string
                type: array
              killedTrialList:
                description: killedTrialList names the trials that were killed.
                items:
                  type: string
                type: array
              lastReconcileTime:
                description: lastReconcileTime is when this status was last written.
                format: date-time
                type: string
              metricsUnavailableTrialList:
                description: metricsUnavailableTrialList names the trials that ended
                  without reporting the objective.
                items:
                  type: string
                type: array
              nextTrialIndex:
                description: nextTrialIndex is Usher's addition to Katib's fields.
                  It keeps a new Trial from taking the name of a deleted one.
                format: int32
                type: integer
              pendingTrialList:
                description: pendingTrialList names the trials that have not started.
                items:
                  type: string
                type: array
              runningTrialList:
                description: runningTrialList names the trials that are running.
                items:
                  type: string
                type: array
              startTime:
                description: startTime is when the experiment began.
                format: date-time
                type: string
              succeededTrialList:
                description: succeededTrialList names the trials that succeeded.
                items:
                  type: string
                type: array
              trialMetricsUnavailable:
                description: trialMetricsUnavailable counts the trials that ended
                  without reporting the objective.
                format: int32
                type: integer
              trials:
                description: trials counts all trials.
                format: int32
                type: integer
              trialsEarlyStopped:
                description: trialsEarlyStopped counts the trials that were stopped
                  early.
                format: int32
                type: integer
              trialsFailed:
                description: trialsFailed counts the trials that failed.
                format: int32
                type: integer
              trialsKilled:
                description: trialsKilled counts the trials that were killed.
                format: int32
                type: integer
              trialsPending:
                description: trialsPending counts the trials that have not started.
                format: int32
                type: integer
              trialsRunning:
                description: trialsRunning counts the trials that are running.
                format: int32
                type: integer
              trialsSucceeded:
                description: trialsSucceeded counts the trials that succeeded.
                format: int32
                type: integer
              warmStart:
                description: warmStart is the copy of the results that spec.warmStartFrom
                  names. It is made once, before the first trial.
                properties:
                  trials:
                    description: trials are those that lie in this experiment's search
                      space, best first.
                    items:
                      properties:
                        objective:
                          description: objective is its result.
                          type: string
                        values:
                          description: values has one value for each of spec.parameters,
                            in that order.
                          items:
                            type: string
                          type: array
                      type: object
                    type: array
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
