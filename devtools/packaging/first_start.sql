-- compose.yaml has the image run this once, when it makes the database.
\getenv password MEMORY_SERVER_PASSWORD
CREATE EXTENSION memory CASCADE;
CREATE ROLE memory_server LOGIN PASSWORD :'password';
SELECT mem_grant('memory_server', '*', 'admin');
