# Katib admits these three mistakes, and the experiment then hangs. Usher denies it, and names each mistake.
apiVersion: kubeflow.org/v1beta1
kind: Experiment
metadata:
  name: broken
spec:
  objective:
    type: minimize
    objectiveMetricName: loss
  algorithm:
    algorithmName: random
  maxTrialCount: 12
  parameters:
    # min and max are swapped.
    - {name: rate, parameterType: double, feasibleSpace: {min: "0.1", max: "0.001"}}
  trialTemplate:
    # The container is called train.
    primaryContainerName: main
    trialParameters:
      - {name: rate, reference: rate}
    trialSpec:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          # A Job needs a restartPolicy.
          spec:
            containers:
              - name: train
                image: registry.example/train:1
                command: [train, "--rate=${trialParameters.rate}"]
