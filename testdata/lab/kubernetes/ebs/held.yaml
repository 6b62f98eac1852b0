apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: held}
spec:
  accessModes: [ReadWriteOnce]
  volumeName: held
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: held}
spec:
  containers:
  - {name: app, image: 'registry.example/app:1'}
  volumes:
  - name: data
    persistentVolumeClaim: {claimName: held}
