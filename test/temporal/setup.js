import { makeScratch, removeScratch } from "../support/tools.js";
import { DevServer, makeBundles } from "./cluster.js";

export default async function setup({ provide }) {
  const scratch = makeScratch();
  const server = await DevServer.start(scratch);
  const stop = () => server.kill().then(() => removeScratch(scratch));
  const bundles = await makeBundles(scratch, server.address).catch((error) => stop().then(() => Promise.reject(error)));
  provide("cluster", { address: server.address, bundles });
  return stop;
}
