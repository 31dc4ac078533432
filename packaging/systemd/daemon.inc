StateDirectoryMode=0700
Type=notify
SyslogIdentifier=%N
Restart=on-failure
RestartSec=2s
# Status 2 is a bad config, key or database, which no restart mends.
RestartPreventExitStatus=2
