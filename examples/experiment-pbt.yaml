# Population based training of a toy model: gradient descent on a bowl, with noisy gradients.
# The best learning rate falls as the model learns, so no one rate does as well as pbt's schedule.
# The cluster needs a StorageClass with ReadWriteMany.
apiVersion: kubeflow.org/v1beta1
kind: Experiment
metadata:
  name: schedule
spec:
  objective: {type: minimize, objectiveMetricName: loss, additionalMetricNames: [before]}
  algorithm:
    algorithmName: pbt
    algorithmSettings:
      - {name: suggestion_trial_dir, value: /checkpoint}
      - {name: n_population, value: "6"}
      - {name: truncation_threshold, value: "0.5"}
      - {name: resample_probability, value: "1"}
  maxTrialCount: 36
  parallelTrialCount: 6
  parameters:
    - name: rate
      parameterType: double
      feasibleSpace: {min: "0.001", max: "1", distribution: logUniform}
  trialTemplate:
    primaryContainerName: train
    trialParameters:
      - {name: rate, reference: rate}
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
                workingDir: /checkpoint
                env:
                  - {name: RATE, value: "${trialParameters.rate}"}
                  - {name: STEPS, value: "10"}
                command:
                  - awk
                  - |
                    function loss(  i, sum) { for (i = 1; i <= 200; i++) sum += w[i] * w[i]; return sum / 200 }
                    BEGIN {
                      if ((getline step < "model") <= 0) step = 0
                      for (i = 1; i <= 200; i++) if ((getline w[i] < "model") <= 0) w[i] = 100
                      close("model")
                      print "before=" loss()
                      for (last = step + ENVIRON["STEPS"]; step < last; step++) {
                        srand(step + 1)
                        for (i = 1; i <= 200; i++) w[i] -= ENVIRON["RATE"] * (w[i] + 3.5 * (rand() - 0.5))
                      }
                      print "loss=" loss()
                      print step > "model"
                      for (i = 1; i <= 200; i++) printf "%.17g\n", w[i] > "model"
                    }
