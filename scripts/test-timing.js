// Runs the tests that race one of Ralph's timers. Some of them use the real agent CLIs.
import "./install-agents.js";
import { testOffline } from "./offline.js";

testOffline("timing");
