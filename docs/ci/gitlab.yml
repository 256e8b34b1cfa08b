# For .gitlab-ci.yml. It runs three shards, and then joins them.
variables:
  # Where pip finds tfparity. It is set here, since a fork does not get the project's variables.
  TFPARITY_SOURCE: git+https://HOST/OWNER/tfparity.git@COMMIT

.tfparity: # not `default`, which would change your other jobs too
  image: python:3.11
  before_script:
    - pip install "tfparity[cpu] @ $TFPARITY_SOURCE"

parity-shard:
  extends: .tfparity
  stage: test
  parallel: 3
  script:
    - >-
      tfparity run --adapter ./my-adapter --device cpu --device emulated-gpu
      --known-failures known-failures.txt
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "shards/$CI_NODE_INDEX"
  artifacts:
    when: always
    paths: [shards]

parity:
  extends: .tfparity
  stage: test
  needs: [parity-shard]
  when: always
  script:
    - tfparity merge shards/* --out parity
  artifacts:
    when: always
    paths: [parity]
    reports:
      junit: parity/junit.xml
