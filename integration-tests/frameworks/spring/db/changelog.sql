--liquibase formatted sql

--changeset shop:1
CREATE TABLE plan (id serial PRIMARY KEY, price int);

--changeset shop:2
ALTER SCHEMA public ADD SYSTEM VERSIONING IF NOT EXISTS;

--changeset shop:3
CREATE TABLE subscription (id serial PRIMARY KEY, plan_id int REFERENCES plan);
INSERT INTO plan VALUES (1, 10);
