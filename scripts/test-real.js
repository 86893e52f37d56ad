// Runs the tests of the real agent CLIs.
import "./install-agents.js";
import { testOffline } from "./offline.js";

testOffline("real");
