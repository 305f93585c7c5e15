"""The howdah command as a script: spark-submit spark_submit.py train INPUT -o MODEL --spark submit"""

from howdah.cli import main

main()
