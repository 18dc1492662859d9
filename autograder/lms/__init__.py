"""The files of learning management systems: class lists, grade sheets and downloads."""
