apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: combinations.combo.example.com
spec:
  group: combo.example.com
  scope: Namespaced
  names:
    kind: Combination
    plural: combinations
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                order:
                  type: string
                  enum: [Sorted, AsGiven]
                  default: Sorted
                values:
                  type: array
                  x-kubernetes-list-type: set
                  items:
                    type: string
