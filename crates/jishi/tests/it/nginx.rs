//! Two instances behind nginx, with the configuration that Jishi ships.
