apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: default}
spec:
  accessModes: [ReadWriteOnce]
  storageClassName: static
  resources:
    requests: {storage: 10Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: db, namespace: default}
spec:
  replicas: 1
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
      - name: app
        image: registry.example/app:1
        resources:
          requests: {cpu: '2'}
        volumeMounts:
        - {name: data, mountPath: /mnt/data}
      volumes:
      - name: data
        persistentVolumeClaim: {claimName: data}
