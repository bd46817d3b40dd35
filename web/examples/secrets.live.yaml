apiVersion: v1
kind: Secret
metadata:
  name: api-token
  namespace: default
  annotations:
    meta.helm.sh/release-name: shop
    meta.helm.sh/release-namespace: default
  labels:
    app.kubernetes.io/managed-by: Helm
  managedFields:
    - manager: helm
      operation: Apply
      apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:meta.helm.sh/release-name: {}
            f:meta.helm.sh/release-namespace: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
        f:type: {}
    - manager: kubectl-patch
      operation: Update
      apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: { .: {}, f:token: {} }
type: Opaque
data:
  token: dHlwZWQtYnktaGFuZA==
---
apiVersion: v1
kind: Secret
metadata:
  name: licence
  namespace: default
  annotations:
    meta.helm.sh/release-name: shop
    meta.helm.sh/release-namespace: default
  labels:
    app.kubernetes.io/managed-by: Helm
  managedFields:
    - manager: helm
      operation: Apply
      apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: { f:key: {} }
        f:metadata:
          f:annotations:
            f:meta.helm.sh/release-name: {}
            f:meta.helm.sh/release-namespace: {}
          f:labels:
            f:app.kubernetes.io/managed-by: {}
        f:type: {}
type: Opaque
data:
  key: dHJpYWwtMmY5YzQx
