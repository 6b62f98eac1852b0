summary: Three replicas each claim 10Gi from a class with no provisioner. Its third volume holds 5Gi.
rule: claim-unbound
