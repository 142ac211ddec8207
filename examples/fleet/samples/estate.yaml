# The same six resources in two regions of three accounts.
# Set CARTS_APP_PASSWORD and CARTS_REPORTS_PASSWORD for the first apply.
owner: payments

accounts:
  "222222222222": {roleARN: "arn:aws:iam::222222222222:role/deploy"}
  "033333333333": {roleARN: "arn:aws:iam::033333333333:role/deploy"}

# Keys that start with "x-" only hold anchors. No account is the caller's own.
x-places: &everywhere
  - &dev-us {region: us-east-1}
  - &dev-eu {region: eu-west-1}
  - &staging-us {region: us-east-1, account: "222222222222"}
  - &staging-eu {region: eu-west-1, account: "222222222222"}
  - &prod-us {region: us-east-1, account: "033333333333"}
  - &prod-eu {region: eu-west-1, account: "033333333333"}

resources:
  - kind: elasticache/subnetgroup
    spec: {name: carts}
    in:
      - {<<: *dev-us, spec: {subnetIDs: [subnet-0a000001, subnet-0a000002]}}
      - {<<: *dev-eu, spec: {subnetIDs: [subnet-0b000001, subnet-0b000002]}}
      - {<<: *staging-us, spec: {subnetIDs: [subnet-0c000001, subnet-0c000002]}}
      - {<<: *staging-eu, spec: {subnetIDs: [subnet-0d000001, subnet-0d000002]}}
      - {<<: *prod-us, spec: {subnetIDs: [subnet-0e000001, subnet-0e000002]}}
      - {<<: *prod-eu, spec: {subnetIDs: [subnet-0f000001, subnet-0f000002]}}

  - kind: elasticache/parametergroup
    spec:
      name: carts-valkey8
      family: valkey8
      parameters: {maxmemory-policy: allkeys-lru, timeout: 300}
    in: *everywhere

  - kind: elasticache/user
    spec:
      name: carts-app
      engine: valkey
      accessString: on ~cart:* +@all
      passwords: [{version: v1, env: CARTS_APP_PASSWORD}]
    in: *everywhere

  - kind: elasticache/user
    spec:
      name: carts-reports
      engine: valkey
      accessString: on ~cart:* +@read
      passwords: [{version: v1, env: CARTS_REPORTS_PASSWORD}]
    in: *everywhere

  - kind: elasticache/usergroup
    spec: {name: carts, engine: valkey, users: [carts-app, carts-reports]}
    in: *everywhere

  - kind: elasticache/replicationgroup
    spec:
      name: carts
      engine: valkey
      engineVersion: "8.0"
      nodeType: cache.t4g.small
      replicas: 1
      subnetGroup: carts
      parameterGroup: carts-valkey8
      tls: required
      userGroups: [carts]
      tags: {team: payments}
    in:
      - *dev-us
      - *dev-eu
      - *staging-us
      - *staging-eu
      - <<: *prod-us
        spec: &prod {nodeType: cache.r7g.large, replicas: 2, multiAZ: true, tags: {tier: prod}}
      - <<: *prod-eu
        spec: *prod
