# A first experiment, which runs anywhere: TPE looks for the minimum of a bowl-shaped function, at x = 2 and y = -1.
apiVersion: kubeflow.org/v1beta1
kind: Experiment
metadata:
  name: bowl
spec:
  objective:
    type: minimize
    objectiveMetricName: loss
    goal: 0.1
  algorithm:
    algorithmName: tpe
  maxTrialCount: 40
  maxFailedTrialCount: 3
  parameters:
    - {name: across, parameterType: double, feasibleSpace: {min: "-5", max: "5"}}
    - {name: down, parameterType: int, feasibleSpace: {min: "-3", max: "3"}}
  trialTemplate:
    primaryContainerName: train
    trialParameters:
      - {name: across, reference: across}
      - {name: down, reference: down}
    trialSpec:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: train
                image: busybox:1.37
                command: [sh, -c]
                # A trial reports a metric by printing name=value.
                args:
                  - >-
                    awk -v x=${trialParameters.across} -v y=${trialParameters.down}
                    'BEGIN { print "loss=" (x - 2) * (x - 2) + (y + 1) * (y + 1) }'
