summary: An account with instances, volumes and low quotas has room for one more of each. The fault
  matrix is recorded on this state.
verdict: pass
sources:
- https://github.com/awsdocs/amazon-ec2-user-guide/blob/0992ede8329d71b7e5ead8681cec062409eed8e2/doc_source/ebs-attaching-volume.md
