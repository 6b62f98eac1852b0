# The .deb and the .rpm. `make dist` sets the variables and fills bin/dist.
name: tffit
version: ${VERSION}
arch: ${ARCH}
section: admin
maintainer: The tffit project
license: Apache-2.0
description: |
  Predict whether a Terraform or OpenTofu plan will fit a cloud
  tffit checks a plan against the hosts, storage pools, addresses and quotas of
  OpenStack, AWS, Compute Engine or Kubernetes, and says what would work instead.
overrides:
  deb:
    recommends: [ca-certificates]
contents:
  - {src: bin/dist/tffit, dst: /usr/bin/tffit, file_info: {mode: 0755}}
  - {src: bin/dist/man/*.1.gz, dst: /usr/share/man/man1/}
  - {src: bin/dist/completions/tffit.bash, dst: /usr/share/bash-completion/completions/tffit}
  - {src: bin/dist/completions/tffit.fish, dst: /usr/share/fish/vendor_completions.d/tffit.fish}
  - {src: bin/dist/completions/_tffit, dst: /usr/share/zsh/vendor-completions/_tffit, packager: deb}
  - {src: bin/dist/completions/_tffit, dst: /usr/share/zsh/site-functions/_tffit, packager: rpm}
  - {dst: /usr/share/doc/tffit, type: dir}
  - {src: bin/dist/README.md, dst: /usr/share/doc/tffit/README.md}
  - {src: bin/dist/docs, dst: /usr/share/doc/tffit/docs, type: tree}
  - {src: bin/dist/LICENSE, dst: /usr/share/doc/tffit/copyright, packager: deb}
  - {src: bin/dist/LICENSE, dst: /usr/share/licenses/tffit/LICENSE, type: license, packager: rpm}
  - {src: bin/dist/THIRD-PARTY-LICENSES, dst: /usr/share/doc/tffit/THIRD-PARTY-LICENSES}
