# The image needs tofu and tffit. OS_CLIENT_CONFIG_FILE is a CI/CD variable of
# the type "file" that holds clouds.yaml.
plan:
  image: $TOFU_AND_TFFIT_IMAGE
  variables:
    OS_CLOUD: prod
    TFFIT_OS_ADMIN_CLOUD: prod-reader
  script:
    - tofu init -input=false
    - tffit plan -input=false -out=tfplan --output junit=tffit.xml
  artifacts:
    when: always
    reports:
      junit: tffit.xml
