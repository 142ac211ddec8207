# A global datastore names its regions itself, so it has no "in".
owner: catalogue
resources:
  - kind: elasticache/globaldatastore
    spec:
      name: catalogue
      engine: valkey
      nodeType: cache.r7g.large
      primary: us-east-1
      members:
        - {region: us-east-1, name: catalogue-us, replicas: 2}
        - {region: eu-west-1, name: catalogue-eu, replicas: 1}
