apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {kubernetes.io/hostname: node-1}
  annotations: {volumes.kubernetes.io/controller-managed-attach-detach: 'true'}
status:
  allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
  conditions: [{type: Ready, status: 'True'}]
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {kubernetes.io/hostname: node-2}
status:
  allocatable: {cpu: '1', memory: 16Gi, pods: '110'}
  conditions: [{type: Ready, status: 'True'}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec: {attachRequired: true}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: node-1}
spec: {drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 1}}]}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disk}
provisioner: disk.example.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: old}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  storageClassName: static
  csi: {driver: disk.example.com, volumeHandle: old}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: old, namespace: default}
spec: {accessModes: [ReadWriteOnce], storageClassName: static, volumeName: old, resources: {requests: {storage: 1Gi}}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 10
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: vm}
handler: vm
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: default}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: c, image: registry.example/app:1, resources: {requests: {cpu: '3'}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: old}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: prepare, namespace: default}
spec:
  selector: {matchLabels: {app: prepare}}
  template:
    metadata: {labels: {app: prepare}}
    spec:
      nodeSelector: {kubernetes.io/hostname: node-1}
      containers: [{name: c, image: registry.example/app:1}]
      volumes: [{name: scratch, hostPath: {path: /scratch, type: DirectoryOrCreate}}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: pods, namespace: default}
spec: {hard: {pods: '5'}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: memory, namespace: default}
spec: {limits: [{type: Container, defaultRequest: {memory: 1Gi}, max: {memory: 2Gi}}]}
