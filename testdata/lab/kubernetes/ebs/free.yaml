apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: free}
spec:
  accessModes: [ReadWriteOnce]
  volumeName: free
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Pod
metadata: {name: free}
spec:
  containers:
  - {name: app, image: 'registry.example/app:1'}
  volumes:
  - name: data
    persistentVolumeClaim: {claimName: free}
