export const get = path => fetch(`/api/${path}`).then(reply => reply.json());
