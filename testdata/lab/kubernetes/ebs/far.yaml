apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: far}
spec:
  accessModes: [ReadWriteOnce]
  volumeName: far
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: far}
spec:
  containers:
  - {name: app, image: 'registry.example/app:1'}
  volumes:
  - name: data
    persistentVolumeClaim: {claimName: far}
