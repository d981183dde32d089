"""What the pages share: settings, boards, the frame of a running page, and uploads."""
