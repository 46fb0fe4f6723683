export { default } from "@emdash-cms/cloudflare/worker"
