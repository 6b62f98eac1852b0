- id: tffit
  name: tffit
  description: Check that the configuration will fit the cloud.
  language: golang
  entry: tffit check
  # A configuration is judged as a whole: name its folder in args.
  pass_filenames: false
  files: '(\.(tf|tofu|tfvars)(\.json)?|(^|/)\.tffit\.hcl)$'
