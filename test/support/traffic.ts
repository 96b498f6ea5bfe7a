export function service(name: string, app: string) {
  const spec = { selector: { app }, ports: [{ port: 80, targetPort: 8000 }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec };
}

export function ingress(name: string, backend: string) {
  const paths = [
    { path: '/', pathType: 'Prefix', backend: { service: { name: backend, port: { number: 80 } } } },
  ];
  const spec = { rules: [{ http: { paths } }] };
  return { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name }, spec };
}
