# Spark names a metric NAMESPACE.APPLICATION.EXECUTOR.SOURCE.NAME, where EXECUTOR is a number or "driver".
lowercaseOutputName: true
attrNameSnakeCase: true
rules:
  - pattern: 'metrics<name=([^.]+)\.([^.]+)\.driver\.\S+\.StreamingMetrics\.streaming\.([^,>]+), type=gauges><>Value'
    name: spark_streaming_driver_$3
    type: GAUGE
    labels: {app_namespace: "$1", app_id: "$2"}
  - pattern: 'metrics<name=([^.]+)\.([^.]+)\.driver\.spark\.streaming\.(\S+)\.([^.,>]+), type=gauges><>Value'
    name: spark_structured_streaming_driver_$4
    type: GAUGE
    labels: {app_namespace: "$1", app_id: "$2", query_name: "$3"}
  - pattern: 'metrics<name=([^.]+)\.([^.]+)\.driver\.([^,>]+), type=gauges><>Value'
    name: spark_driver_$3
    type: GAUGE
    labels: {app_namespace: "$1", app_id: "$2"}
  - pattern: 'metrics<name=([^.]+)\.([^.]+)\.driver\.([^,>]+), type=\w+><>Count'
    name: spark_driver_$3_count
    type: COUNTER
    labels: {app_namespace: "$1", app_id: "$2"}
  - pattern: 'metrics<name=([^.]+)\.([^.]+)\.(\d+)\.(?:executor\.)?([^,>]+), type=gauges><>Value'
    name: spark_executor_$4
    type: GAUGE
    labels: {app_namespace: "$1", app_id: "$2", executor_id: "$3"}
  - pattern: 'metrics<name=([^.]+)\.([^.]+)\.(\d+)\.(?:executor\.)?([^,>]+), type=\w+><>Count'
    name: spark_executor_$4_count
    type: COUNTER
    labels: {app_namespace: "$1", app_id: "$2", executor_id: "$3"}
