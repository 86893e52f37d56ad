// Runs Ralph in a small project of each stack, with the stack's real tools.
import { testOffline } from "./offline.js";

testOffline("stacks");
