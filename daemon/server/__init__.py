"""The socket and the mailbox, through which requests reach their actions."""
