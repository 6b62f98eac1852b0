quotas:
  ec2: {L-1216C47A: 16}
  ebs: {L-7A658B76: 2}
instances:
  big: {type: m5.2xlarge}
  small: {type: m5.large}
  idle: {type: c5.2xlarge, stopped: true}
volumes:
  archive: {size: 1024}
  held: {instance: small, device: /dev/sdf}
  spare: {}
