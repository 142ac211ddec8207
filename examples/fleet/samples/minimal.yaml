# One cache in two regions of the caller's own account.
owner: payments
resources:
  - kind: elasticache/replicationgroup
    spec:
      name: carts
      engine: valkey
      engineVersion: 8.0
      nodeType: cache.t4g.small
      replicas: 1
      tags: {team: payments, cost-centre: 0420}
    in:
      - region: us-east-1
      - region: eu-west-1
        spec: {nodeType: cache.r7g.large}
